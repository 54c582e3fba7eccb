"""Write throughput against the stalls that it saves."""
