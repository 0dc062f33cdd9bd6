"""The window around the tabs: menus, dialogs, sharing and preferences."""
