"""The settings column, and the editor of each kind of setting."""
