"""Privacy checks over an app's outputs, under a policy. Nothing that they find is kept."""
