import pytest
from hypothesis import given
from hypothesis import strategies as st

from interop_prof.runtimes import Frame, RawFrame
from interop_prof_dotnet.frames import read_frame
from interop_prof_dotnet.libraries import library_of_method
from interop_prof_dotnet.names import source_name


@pytest.mark.parametrize(
    ("type_name", "method", "expected"),
    [
        ("Program", "<Main>$", "Program.Main"),
        ("Program", "<<Main>$>g__Step|0_1", "Program.Main.Step"),
        ("Program+<<Main>$>d__0", "MoveNext", "Program.Main"),
        ("Program+<>c+<<<Main>$>b__0_0>d", "MoveNext", "Program.Main.<lambda>"),
        ("A.B+<>c__DisplayClass3_0`1", "<Run>b__0", "A.B.Run.<lambda>"),
        ("A.B+<<Run>g__Local|2_0>d`1", "MoveNext", "A.B.Run.Local"),
        ("A.B+<Items>d__4", "<>m__Finally1", "A.B.Items"),
        ("A.B+<System-IAsyncDisposable-DisposeAsync>d__2", "MoveNext", "A.B.DisposeAsync"),
        ("A.B", "System.Collections.Generic.IEnumerable<A.C>.GetEnumerator", "A.B.GetEnumerator"),
        ("A.B`2", ".cctor", "A.B.B"),
        ("A.B+<>c", "<.ctor>b__1_0", "A.B.B.<lambda>"),
        ("A.B", "set_Item", "A.B.Item.set"),
        ("A.B", "get_device", "A.B.get_device"),
        ("A.<Program>F3A9C0__Local", "Run", "A.Local.Run"),
        ("A.B+<Run>c__async0", "MoveNext", "A.B.Run"),
        ("A.B+<Run>c__AnonStorey1", "<>m__0", "A.B.Run.<lambda>"),
        ("A.B", "<Run>m__A", "A.B.Run.<lambda>"),
        ("A.Solver+step@12-1", "Invoke", "A.Solver.step.<lambda>"),
        ("A.Solver+Pipe #1 stage #2 at line 9@9", "Invoke", "A.Solver.<lambda>"),
        ("A.Solver", "loop@31", "A.Solver.loop"),
        ("<StartupCode$App>.$Program", "main@", "Program.main"),
    ],
)
def test_source_name(type_name, method, expected):
    assert source_name(type_name, method) == expected


@given(*[st.text("<>+.`@$|_-bdg01", min_size=1)] * 2)
def test_an_obfuscated_name_is_still_a_name(type_name, method):
    assert source_name(type_name, method)


@pytest.mark.parametrize(
    ("type_name", "module", "library"),
    [
        ("System.Threading.Thread", "System.Private.CoreLib.dll", "runtime"),
        ("Interop+Sys", "System.Private.CoreLib.dll", "runtime"),
        ("Microsoft.FSharp.Collections.ListModule", "FSharp.Core.dll", "runtime"),
        ("ManagedCuda.CudaKernel", "ManagedCuda.dll", "managedCuda"),
        ("Silk.NET.OpenCL.CL", "Silk.NET.OpenCL.dll", "Silk.NET"),
        ("ManagedCudaDemo.Program", "ManagedCudaDemo.dll", None),
        ("System.Threading.Tasks.Task", "System.Private.CoreLib.dll", "runtime"),
        ("TorchSharp.torch+Tensor", "TorchSharp.dll", "TorchSharp"),
        ("TorchSharp.torchvision+ops", "TorchVision.dll", "TorchSharp"),
        ("TorchSharp.Examples.MNIST.Model", "Examples.dll", None),
        ("TorchSharp.Examples.AlexNet", "TorchSharp.Examples.dll", None),
        ("TorchSharp.TestTraining", "TorchSharpTest.dll", None),
        ("SystemSolver", "Solver.dll", None),
    ],
)
def test_library(type_name, module, library):
    [frame] = read_frame(RawFrame(type_name, "Run", "", 0, f"method {module}"))
    assert frame.library == library


@pytest.mark.parametrize(
    ("method", "library"),
    [
        ("TorchSharp.torch.Tensor.matmul", "TorchSharp"),
        ("TorchSharp.Modules.Normal.sample", "TorchSharp"),
        ("TorchSharp.Examples.MNIST.Train.<lambda>", None),
        ("TorchSharp.TestTraining.Run.<lambda>", None),
        ("Cloo.Main", None),
        ("Main", None),
    ],
)
def test_library_of_a_stored_name(method, library):
    assert library_of_method(method) == library


@pytest.mark.parametrize("path", ["/src/app/Program.cs", r"C:\src\app\Program.cs"])
def test_a_file_is_named_without_its_folder(path):
    assert read_frame(RawFrame("A", "B", path, 7, "method A.dll")) == [Frame("A.B", "Program.cs", 7)]
