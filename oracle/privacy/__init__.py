"""Privacy checks: personal data, protected text, and what survives a redactor."""
