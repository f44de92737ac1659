// Makes each NUnit test a range named Namespace.Class.Method, with a turn for each case of a parameterised test.
// Add this file to the test project. The range includes [SetUp] and [TearDown].
//
// It was run with NUnit 4.2.2 on .NET 8.
using System.Diagnostics;
using System.Threading;
using NUnit.Framework;
using NUnit.Framework.Interfaces;

[assembly: TestRange]

sealed class TestRangeAttribute : TestActionAttribute
{
    static readonly ActivitySource Ranges = new("InteropProf");
    static readonly AsyncLocal<Activity?> Open = new();
    public override ActionTargets Targets => ActionTargets.Test;
    public override void BeforeTest(ITest test) => Open.Value = Ranges.StartActivity($"{test.TypeInfo?.Type}.{test.MethodName}");
    public override void AfterTest(ITest test) => Open.Value?.Dispose();
}
