// Compiles HLSL files with FXC, as wgpu does on DirectX 12. scripts/systems/fxc runs it under Wine.
//
//     fxc.exe DLL FILE...
//
// A file is named NAME.ENTRY-POINT.PROFILE. Each gets a line with its time, and then any errors.
#define COBJMACROS
#include <windows.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <string.h>

// Cuts the last extension off `name`, and returns it.
static const char *cut_extension(char *name) {
    char *dot = strrchr(name, '.');
    if (!dot) return "";
    *dot = 0;
    return dot + 1;
}

int main(int count, char **arguments) {
    HMODULE library = count > 2 ? LoadLibraryA(arguments[1]) : NULL;
    pD3DCompile compile = library ? (pD3DCompile)GetProcAddress(library, "D3DCompile") : NULL;
    if (!compile) return fprintf(stderr, "usage: fxc.exe d3dcompiler_47.dll FILE...\n"), 2;

    int status = 0;
    for (char **name = arguments + 2; *name; name++) {
        static char source[1 << 24];
        FILE *file = fopen(*name, "rb");
        if (!file) return perror(*name), 2;
        size_t length = fread(source, 1, sizeof source, file);
        fclose(file);

        const char *profile = cut_extension(*name), *entry_point = cut_extension(*name);
        ID3DBlob *code = NULL, *messages = NULL;
        DWORD started = GetTickCount();
        HRESULT result = compile(source, length, *name, NULL, NULL, entry_point, profile,
                                 D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages);
        printf("%s %s: %lu ms\n", FAILED(result) ? "FAILED" : "ok", *name, GetTickCount() - started);
        if (FAILED(result)) {
            status = 1;
            if (messages) puts(ID3D10Blob_GetBufferPointer(messages));
        }
        fflush(stdout);
    }
    return status;
}
