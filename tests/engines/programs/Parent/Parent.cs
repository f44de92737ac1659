// Runs a command, and ends with its status: Parent COMMAND...

using System.Diagnostics;

using Process child = Process.Start(args[0], args[1..]);
child.WaitForExit();
return child.ExitCode;
