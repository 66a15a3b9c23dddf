/* The command must start where there is no CUDA, so it asks the driver through dlopen. */
#include "client/cli/doctor.h"
#include "client/cli/installation.h"
#include "proto/fault.h"
#include "proto/gpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CUDA_NO_DEVICE = 100, CUDA_MAJOR = 1000, CUDA_MINOR = 10 };

static const struct {
    int code;
    const char *cause, *remedy;
} driver_errors[] = {
    {34, "libcuda.so.1 is the toolkit's stub", "take the stubs folder out of $LD_LIBRARY_PATH"},
    {CUDA_NO_DEVICE, "it offers this process no GPU",
     "check $CUDA_VISIBLE_DEVICES and that you may open /dev/nvidia*; in a batch job or a "
     "container, ask for a GPU"},
    {101, "a GPU's number is not valid", "correct $CUDA_VISIBLE_DEVICES"},
    {802, "the system is not ready", "sudo systemctl start nvidia-fabricmanager"},
    {803, "the library and the kernel module are of different versions",
     "reboot, to load the module of the driver that is installed"},
    {804, "the forward-compatibility library does not support this GPU",
     "take cuda/compat out of the library path, or reboot if the driver was just upgraded"},
    {0, "the cause is not known", "run nvidia-smi and sudo modprobe nvidia-uvm, and read dmesg"},
};

typedef struct driver {
    int (*initialize)(unsigned flags);
    int (*get_version)(int *version);
    int (*count_devices)(int *count);
} driver;

static bool load_driver(driver *d)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    return library && (d->initialize = dlsym(library, "cuInit")) &&
           (d->get_version = dlsym(library, "cuDriverGetVersion")) &&
           (d->count_devices = dlsym(library, "cuDeviceGetCount"));
}

static void explain_driver(verdict severity, int code)
{
    size_t k = 0;
    while (driver_errors[k].code && driver_errors[k].code != code)
        k++;
    finding(severity, "driver", "CUDA error %d: %s", code, driver_errors[k].cause);
    remedy("%s", driver_errors[k].remedy);
}

/* Returns the newest CUDA that the driver serves, or 0 if it offers no GPU. */
static int check_driver(verdict severity)
{
    driver d;
    bool is_present = gpu_is_present(), is_loaded = load_driver(&d);
    if (!is_loaded && is_present) {
        finding(severity, "driver", "there is an NVIDIA GPU, but %s", dlerror());
        remedy("install NVIDIA's driver; start a container with its GPU option (--gpus, --nv)");
        return 0;
    }
    int code = is_loaded ? d.initialize(0) : CUDA_NO_DEVICE, version = 0, count = 0;
    if (code == 0 && (code = d.get_version(&version)) == 0 && (code = d.count_devices(&count)) == 0)
        finding(VERDICT_OK, "driver", "CUDA %d.%d, %d GPU%s", version / CUDA_MAJOR,
                version % CUDA_MAJOR / CUDA_MINOR, count, count == 1 ? "" : "s");
    else if (code == CUDA_NO_DEVICE && !is_present)
        finding(VERDICT_NOTE, "driver", "there is no NVIDIA GPU, so a daemon serves from the CPU");
    else
        explain_driver(is_present ? severity : VERDICT_NOTE, code);
    return code == 0 ? version : 0;
}

static bool find_part(verdict severity, const char *name, int mode, const char *advice,
                      char path[PATH_MAX])
{
    if (installation_find(name, mode, path))
        return true;
    finding(severity, "libraries", "%s: %s", path, strerror(errno));
    remedy("%s", advice);
    return false;
}

static void *load_part(verdict severity, const char *name, const char *if_absent,
                       const char *if_broken)
{
    char path[PATH_MAX];
    if (!find_part(severity, name, R_OK, if_absent, path))
        return NULL;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        finding(severity, "libraries", "%s does not load: %s", basename(path), dlerror());
        remedy("%s", if_broken);
    }
    return library;
}

static const char reinstall[] = "install eigmux again";

static void check_cpu_backend(verdict severity)
{
    void *module = load_part(severity, "../lib/eigmux/cpu.so", reinstall,
                             "install LAPACK and libuv (in Debian: libopenblas0 libuv1)");
    Dl_info origin;
    char lapack[PATH_MAX];
    if (module && dladdr(dlsym(module, "dsyevd_"), &origin) && realpath(origin.dli_fname, lapack))
        finding(VERDICT_OK, "libraries", "the CPU back end loads, with %s", lapack);
}

/* A driver runs any toolkit of its own major version, and those before. */
static void check_cuda_backend(verdict severity, int driver_version)
{
    void *module = load_part(severity, "../lib/eigmux/cuda.so",
                             "install the CUDA back end, or build again with nvcc on $PATH",
                             "install the CUDA runtime, cuBLAS and cuSOLVER that it was built "
                             "with, or add their folder to $LD_LIBRARY_PATH");
    int (*get_version)(int *version) = module ? dlsym(module, "cudaRuntimeGetVersion") : NULL;
    int version;
    if (!module)
        return;
    if (driver_version && get_version && get_version(&version) == 0 &&
        version / CUDA_MAJOR > driver_version / CUDA_MAJOR) {
        finding(severity, "libraries", "the CUDA back end needs CUDA %d, and the driver has %d",
                version / CUDA_MAJOR, driver_version / CUDA_MAJOR);
        remedy("upgrade NVIDIA's driver, or build eigmux with CUDA %d",
               driver_version / CUDA_MAJOR);
    } else {
        finding(VERDICT_OK, "libraries", "the CUDA back end loads");
    }
}

bool doctor_check_software(verdict severity)
{
    int driver_version = check_driver(severity);
    char path[PATH_MAX];
    find_part(severity, INSTALLED_DAEMON, X_OK, reinstall, path);
    check_cpu_backend(severity);
    if (driver_version || gpu_is_present())
        check_cuda_backend(severity, driver_version);
    if (load_part(VERDICT_FAIL, INSTALLED_DROP_IN, reinstall, reinstall))
        finding(VERDICT_OK, "libraries", "the drop-in LAPACK loads");
    return driver_version != 0;
}
