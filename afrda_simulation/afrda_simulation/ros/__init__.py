"""The nodes that stand in for a real Husky's drivers."""
