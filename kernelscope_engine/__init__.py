"""The engine: runs, records and draws any kernel. It knows no operation and no lesson."""
