// P/Invoke declarations for a frame of a graph's crowd, as Unity would have them. The rest of
// throng.h goes the same way: size_t is UIntPtr, an enum is a uint, and an id is a ulong.

using System;
using System.Runtime.InteropServices;

namespace Throng
{
    public enum Kind : uint { Graph = 1, Clip, Joint, Skin, MorphSet, Name, Property, Parameter, State, Choice }
    public enum ValueType : uint { Float = 1, Vec2, Vec3, Vec4, Rotation, Bool, Int, SpriteFrame }
    public enum Places : uint { All, AtSlots, Compacted }
    public enum Format : uint { Rows, Columns, HalfRows }
    public enum Space : uint { Model, Local }
    public enum Threads : uint { Caller, Pool }

    public struct Archive { public ulong Bits; }
    public struct Crowd { public ulong Bits; }
    public struct Palette { public ulong Bits; }
    public struct Instance { public uint Slot, Generation; }
    public unsafe struct Selection { public Places Places; public Instance* Instances; public UIntPtr Count; }
    public struct Float3 { public float X, Y, Z; }
    public struct Float4 { public float X, Y, Z, W; }
    public struct RootMotion { public Float4 Rotation; public Float3 Translation, Scale; }

    public static unsafe class Native
    {
        const string Library = "throng_capi";
        const CallingConvention C = CallingConvention.Cdecl;

        public static readonly UIntPtr StridePacked = UIntPtr.Zero;

        public static void Must(uint status)
        {
            if (status != 0)
                throw new InvalidOperationException(Marshal.PtrToStringUTF8(throng_error_message()));
        }

        // Not a string, which the marshaller would free.
        [DllImport(Library, CallingConvention = C)]
        static extern IntPtr throng_error_message();

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_archive_open_bytes(byte[] bytes, UIntPtr size, out Archive archive);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_archive_destroy(Archive archive);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_archive_find(
            Archive archive, Kind kind, ulong within, [MarshalAs(UnmanagedType.LPUTF8Str)] string name, out ulong id);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_create_with_graph(Archive archive, ulong graph, out Crowd crowd);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_destroy(Crowd crowd);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_set_threads(Crowd crowd, Threads threads);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_spawn(Crowd crowd, [Out] Instance[] instances, UIntPtr count);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_set_parameter(
            Crowd crowd, ulong parameter, Selection selection, ValueType type, void* values, UIntPtr count);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_advance(Crowd crowd, double seconds, void* report, UIntPtr reportSize);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_get_root_motion(
            Crowd crowd, Selection selection, RootMotion* motions, UIntPtr capacity);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_palette_create_with_joints(
            Archive archive, Space space, Format format, UIntPtr stride, out Palette palette);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_palette_destroy(Palette palette);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint throng_crowd_pose(
            Crowd crowd, Palette palette, Selection selection, float* world, UIntPtr worldCount,
            void* output, UIntPtr outputSize);
    }
}
