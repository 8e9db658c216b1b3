/* Stands in for NVIDIA's driver. It shows MOCK_CARDS cards, and can run nothing on them. */
#include <stdlib.h>
#include <string.h>

static int setting(const char *name, int otherwise) {
    const char *value = getenv(name);
    return value ? atoi(value) : otherwise;
}

int cuInit(unsigned flags) {
    if (setting("MOCK_CRASH", 0)) abort();
    return setting("MOCK_ERROR", 0);
}
int cuDeviceGetCount(int *count) { *count = setting("MOCK_CARDS", 1); return 0; }
int cuDriverGetVersion(int *version) { *version = setting("MOCK_CUDA", 13000); return 0; }
int cuDeviceGet(int *device, int place) { *device = place; return 0; }
int cuDeviceGetName(char *name, int room, int device) { strncpy(name, "Mock card", room); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == 75 ? setting("MOCK_MAJOR", 9) : 0;
    return 0;
}
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuMemGetInfo_v2(size_t *free, size_t *total) {
    *free = *total = (size_t)setting("MOCK_FREE_MB", 8000) << 20;
    return 0;
}
