"""A simulator without physics: exact navigability images, many times faster than real time."""
