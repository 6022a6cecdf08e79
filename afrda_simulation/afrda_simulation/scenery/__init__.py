"""The textures and meshes that make a forest visible."""
