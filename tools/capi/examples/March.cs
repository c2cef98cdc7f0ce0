// Guards march for a second, called from C#.
// Usage: mono march.exe guard.throng

using System;
using System.IO;
using Throng;
using static Throng.Native;

static unsafe class March
{
    const int Guards = 500, Joints = 3;

    static void Main(string[] arguments)
    {
        byte[] bytes = File.ReadAllBytes(arguments[0]);
        Must(throng_archive_open_bytes(bytes, (UIntPtr)bytes.Length, out Archive archive));
        Must(throng_archive_find(archive, Kind.Graph, 0, "guard", out ulong graph));
        Must(throng_archive_find(archive, Kind.Parameter, graph, "pace", out ulong pace));
        Must(throng_palette_create_with_joints(archive, Space.Model, Format.Rows, StridePacked, out Palette palette));
        Must(throng_crowd_create_with_graph(archive, graph, out Crowd crowd));
        Must(throng_crowd_set_threads(crowd, Threads.Pool));
        var guards = new Instance[Guards];
        Must(throng_crowd_spawn(crowd, guards, (UIntPtr)Guards));

        Instance last = guards[Guards - 1];
        var one = new Selection { Places = Places.Compacted, Instances = &last, Count = (UIntPtr)1 };
        float hurry = 3;
        Must(throng_crowd_set_parameter(crowd, pace, one, Throng.ValueType.Float, &hurry, (UIntPtr)1));
        Must(throng_crowd_advance(crowd, 1, null, UIntPtr.Zero));

        fixed (RootMotion* motions = new RootMotion[Guards])
        {
            Must(throng_crowd_get_root_motion(crowd, new Selection(), motions, (UIntPtr)Guards));
            float slow = motions[0].Translation.Z, fast = motions[last.Slot].Translation.Z;
            Console.WriteLine(FormattableString.Invariant($"the first went {slow:F2} and the last {fast:F2}"));
        }

        float* rows = stackalloc float[Joints * 12];
        Must(throng_crowd_pose(crowd, palette, one, null, UIntPtr.Zero, rows, (UIntPtr)(Joints * 48)));
        Console.WriteLine(FormattableString.Invariant($"its hand is {rows[2 * 12 + 7]:F2} up"));

        try
        {
            Must(throng_archive_find(archive, Kind.Clip, 0, "wälk", out ulong clip));
        }
        catch (InvalidOperationException error)
        {
            Console.WriteLine(error.Message);
        }

        Must(throng_crowd_destroy(crowd));
        Must(throng_palette_destroy(palette));
        Must(throng_archive_destroy(archive));
    }
}
