"""What changed, case by case, between two reports of `redactor` or two of `audit`."""
