"""How the executor sends one attempt: within the budget, with retries, and logged."""
