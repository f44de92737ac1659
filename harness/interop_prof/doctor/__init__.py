"""What `interop-prof doctor` examines. Only the programs in `probes` load a driver."""
