"""The way into an app's model and tool traffic."""
