"""The harmless requests that earn a pass: probes for liveness, and twins for reach."""
