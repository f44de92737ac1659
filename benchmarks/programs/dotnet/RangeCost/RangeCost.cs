// Prints the nanoseconds that starting and stopping an empty activity takes, as the median of 41 batches.

using System.Diagnostics;

const int Ranges = 50_000;
var source = new ActivitySource("InteropProf");
var times = new double[41];
for (int batch = 0; batch < times.Length; batch++)
{
    var watch = Stopwatch.StartNew();
    for (int i = 0; i < Ranges; i++) source.StartActivity("step")?.Dispose();
    times[batch] = watch.Elapsed.TotalNanoseconds / Ranges;
}
Array.Sort(times);
Console.WriteLine((long)times[times.Length / 2]);
