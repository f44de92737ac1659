// Makes each xUnit test a range named Namespace.Class.Method, with a turn for each case of a theory.
// Add this file to the test project. The range leaves out the constructor and Dispose.
//
// It was run with xUnit 2.9.3 on .NET 8, and not with xUnit v3. There the base class is in Xunit.v3, and
// Before and After take an IXunitTest as a second parameter.
using System.Diagnostics;
using System.Reflection;
using System.Threading;

[assembly: TestRange]

sealed class TestRangeAttribute : Xunit.Sdk.BeforeAfterTestAttribute
{
    static readonly ActivitySource Ranges = new("InteropProf");
    static readonly AsyncLocal<Activity?> Open = new();
    public override void Before(MethodInfo test) => Open.Value = Ranges.StartActivity($"{test.ReflectedType}.{test.Name}");
    public override void After(MethodInfo test) => Open.Value?.Dispose();
}
