using System;
using System.Collections.Generic;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace InteropProf;

/// <summary>Finds the method and the line of a sampled frame. Only one thread uses it.</summary>
static class Symbols
{
    /// <summary>By path. The references are weak, or a collectible assembly could never be unloaded.</summary>
    static readonly Dictionary<string, WeakReference<Module>> Modules = new();
    static readonly Dictionary<Guid, MetadataReaderProvider?> Pdbs = new();

    /// <summary>The runtime names a module that has no file by its scope name.</summary>
    public static Module? FindModule(string path)
    {
        if (Modules.TryGetValue(path, out var known) && known.TryGetTarget(out Module? module)) return module;
        Module? found = null;
        foreach (Assembly assembly in AppDomain.CurrentDomain.GetAssemblies())
        {
            if (assembly.IsDynamic) continue;
            bool fits = assembly.Location == path || (found is null && assembly.ManifestModule.ScopeName == Path.GetFileName(path));
            if (fits) found = assembly.ManifestModule;
        }
        if (found is not null) Modules[path] = new(found);
        return found;
    }

    /// <summary>The last statement that begins at or before an offset into the method's IL.</summary>
    public static (string? File, int Line) FindLine(Module module, int token, int offset)
    {
        if (!Pdbs.TryGetValue(module.ModuleVersionId, out MetadataReaderProvider? pdb))
            Pdbs[module.ModuleVersionId] = pdb = OpenPdb(module);
        if (pdb?.GetMetadataReader() is not { } reader || offset < 0) return (null, 0);
        SequencePoint? found = null;
        foreach (SequencePoint point in reader.GetMethodDebugInformation(MetadataTokens.MethodDefinitionHandle(token)).GetSequencePoints())
            if (!point.IsHidden && (point.Offset <= offset || found is null)) found = point;
        return found is { } at ? (reader.GetString(reader.GetDocument(at.Document).Name), at.StartLine) : (null, 0);
    }

    /// <summary>It is read whole, so that no file stays open. An assembly in a single-file program has no location.</summary>
    static MetadataReaderProvider? OpenPdb(Module module)
    {
        string location = module.Assembly.Location;
        try
        {
            if (location.Length == 0)
            {
                string beside = Path.Combine(AppContext.BaseDirectory, Path.ChangeExtension(module.ScopeName, "pdb"));
                return Read(beside) is { } stream ? MetadataReaderProvider.FromPortablePdbStream(stream) : null;
            }
            using var image = new PEReader(File.OpenRead(location));
            return image.TryOpenAssociatedPortablePdb(location, Read, out MetadataReaderProvider? pdb, out _) ? pdb : null;
        }
        catch (Exception error) when (error is IOException or BadImageFormatException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    static Stream? Read(string path) => File.Exists(path) ? new MemoryStream(File.ReadAllBytes(path)) : null;
}
