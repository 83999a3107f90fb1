// Graph drawing on every back end.
