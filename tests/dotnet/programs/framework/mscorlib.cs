// Declares what Program.cs uses of .NET Framework 4, whose reference assemblies do not come with the SDK.
// A program compiled against this refers to "mscorlib, Version=4.0.0.0", as one built on Windows does.

[assembly: System.Reflection.AssemblyVersion("4.0.0.0")]

namespace System
{
    public class Object { }
    public class ValueType { }
    public class Enum : ValueType { }
    public class Attribute { }
    public class String { }
    public struct Void { }
    public struct Boolean { }
    public struct Int32 { }
    public enum AttributeTargets { }

    public class AttributeUsageAttribute : Attribute
    {
        public AttributeUsageAttribute(AttributeTargets targets) { }
        public bool AllowMultiple { get; set; }
        public bool Inherited { get; set; }
    }

    public static class Console
    {
        public static void WriteLine(string line) { }
    }
}

namespace System.Reflection
{
    public class AssemblyVersionAttribute : Attribute
    {
        public AssemblyVersionAttribute(string version) { }
    }

    public class Assembly
    {
        public static Assembly GetEntryAssembly() => null;
        public virtual string Location => null;
    }
}
