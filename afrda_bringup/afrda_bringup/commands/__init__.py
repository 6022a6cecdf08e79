"""The afrda command's tools. Launching a robot imports none of them."""
