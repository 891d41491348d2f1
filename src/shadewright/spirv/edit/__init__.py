"""Editing and building modules from Python, by the names in the grammar. This package stays uncompiled."""
