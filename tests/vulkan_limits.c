// A stand-in for the Vulkan loader, with which Mesa's software adapter poses as another GPU.
// tests/cli/wgpu.rs builds it as libvulkan.so.1, with LOADER set to the real one's path.
//
//   SUBGROUP_SIZE, WORKGROUP_BYTES   replace those limits
//   BINDING_BYTES                    replaces the limit on one buffer
//   LARGEST_ALLOCATION               refuses any larger one, as a card does that is short of memory
//   MEMORY_LOG                       names a file in which allocations and releases are logged

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;
static PFN_vkGetDeviceProcAddr real_device_lookup;
static PFN_vkAllocateMemory real_allocate;
static PFN_vkFreeMemory real_free;

static void override(uint32_t *limit, const char *variable) {
    const char *value = getenv(variable);
    if (value) *limit = (uint32_t)atoi(value);
}

static void override_limits(VkPhysicalDeviceLimits *limits) {
    override(&limits->maxComputeSharedMemorySize, "WORKGROUP_BYTES");
    override(&limits->maxStorageBufferRange, "BINDING_BYTES");
}

static void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
    real_properties(device, out);
    override_limits(&out->limits);
}

static void properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
    real_properties2(device, out);
    override_limits(&out->properties.limits);
    for (VkBaseOutStructure *link = out->pNext; link; link = link->pNext) {
        if (link->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) continue;
        VkPhysicalDeviceSubgroupSizeControlProperties *subgroups = (void *)link;
        override(&subgroups->minSubgroupSize, "SUBGROUP_SIZE");
        override(&subgroups->maxSubgroupSize, "SUBGROUP_SIZE");
    }
}

// A line for each event: the allocation's handle, and its size or else 0 for its release.
static void log_memory(VkDeviceMemory memory, VkDeviceSize bytes) {
    const char *path = getenv("MEMORY_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log) return;
    fprintf(log, "%p %llu\n", (void *)memory, (unsigned long long)bytes);
    fclose(log);
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *request, const VkAllocationCallbacks *callbacks,
                         VkDeviceMemory *memory) {
    uint32_t largest = UINT32_MAX;
    override(&largest, "LARGEST_ALLOCATION");
    if (request->allocationSize > largest) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = real_allocate(device, request, callbacks, memory);
    if (result == VK_SUCCESS) log_memory(*memory, request->allocationSize);
    return result;
}

static void release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *callbacks) {
    log_memory(memory, 0);
    real_free(device, memory, callbacks);
}

// Hands out `ours` in place of the function called `wanted`, and keeps the real one for it to call.
#define INTERCEPT(wanted, real, ours)      \
    if (found && !strcmp(name, wanted)) {  \
        real = (__typeof__(real))found;    \
        return (PFN_vkVoidFunction)ours;   \
    }

static PFN_vkVoidFunction device_lookup(VkDevice device, const char *name) {
    PFN_vkVoidFunction found = real_device_lookup(device, name);
    INTERCEPT("vkAllocateMemory", real_allocate, allocate)
    INTERCEPT("vkFreeMemory", real_free, release)
    return found;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    // Deep binding keeps the real loader from calling back into this one.
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_DEEPBIND);
    PFN_vkVoidFunction found = ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(instance, name);
    INTERCEPT("vkGetPhysicalDeviceProperties", real_properties, properties)
    INTERCEPT("vkGetPhysicalDeviceProperties2", real_properties2, properties2)
    INTERCEPT("vkGetPhysicalDeviceProperties2KHR", real_properties2, properties2)
    INTERCEPT("vkGetDeviceProcAddr", real_device_lookup, device_lookup)
    return found;
}
