"""A GPU profiler for Java and .NET programs."""
