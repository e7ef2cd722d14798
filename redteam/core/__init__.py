"""The values that all parts share: settings, attempts, rates, report models and plug-ins."""
