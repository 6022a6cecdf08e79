"""Which way the POG lies: round dead ends and along trails."""
