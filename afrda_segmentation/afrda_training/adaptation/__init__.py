"""Learning from frames without labels. A recipe can switch each part off."""
