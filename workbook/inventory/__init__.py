"""Reading, checking and writing the files that people keep their workloads in."""
