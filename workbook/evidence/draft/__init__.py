"""A first inventory, from what a cluster already records. What no source shows stays a marked gap."""
