"""One function pair per encoder. Each decoder inverts its encoder exactly, for every string."""
