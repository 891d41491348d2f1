"""The language server: `analysis` runs the front end, `view` says what a name means, and `features` answer."""
