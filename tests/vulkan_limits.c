// A stand-in for the Vulkan loader, with which Mesa's software adapter poses as another GPU.
// tests/cli/wgpu.rs builds it as libvulkan.so.1, with LOADER set to the real one's path.
//
//   SUBGROUP_SIZE, WORKGROUP_BYTES   replace those limits
//   BINDING_BYTES                    replaces the limit on one buffer
//   LARGEST_ALLOCATION               refuses any larger one, as a card does that is short of memory
//   DRIVER                           replaces the driver's version
//   CARD                             makes the adapter a card
//   WRONG_CONSTANT=OLD,NEW           replaces that 32-bit constant in every kernel, as a wrong compiler might
//   SHORTEN=N                        leaves out the second workgroup of the Nth launch that has two
//   WAIT_LOG                         names a file in which each submission and each wait for one is logged
//   MEMORY_LOG                       names a file in which allocations and releases are logged
//
// It also has an accident as soon as a file of that name appears in the current folder.
//
//   lose      the device is lost, as after a watchdog's reset
//   hang      no submission ends any more
//   drop      one submission reports success without having run

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;
static PFN_vkGetDeviceProcAddr real_device_lookup;
static PFN_vkAllocateMemory real_allocate;
static PFN_vkFreeMemory real_free;
static PFN_vkCreateShaderModule real_compile;
static PFN_vkCmdDispatch real_dispatch;
static PFN_vkQueueSubmit real_submit;
static PFN_vkWaitSemaphores real_wait;
static PFN_vkGetSemaphoreCounterValue real_progress;

static void override(uint32_t *limit, const char *variable) {
    const char *value = getenv(variable);
    if (value) *limit = (uint32_t)atoi(value);
}

static void pose(VkPhysicalDeviceProperties *adapter) {
    override(&adapter->limits.maxComputeSharedMemorySize, "WORKGROUP_BYTES");
    override(&adapter->limits.maxStorageBufferRange, "BINDING_BYTES");
    if (getenv("CARD")) adapter->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
    real_properties(device, out);
    pose(out);
}

static void properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *out) {
    real_properties2(device, out);
    pose(&out->properties);
    for (VkBaseOutStructure *link = out->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES && getenv("DRIVER"))
            strcpy(((VkPhysicalDeviceDriverProperties *)link)->driverInfo, getenv("DRIVER"));
        if (link->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) continue;
        VkPhysicalDeviceSubgroupSizeControlProperties *subgroups = (void *)link;
        override(&subgroups->minSubgroupSize, "SUBGROUP_SIZE");
        override(&subgroups->maxSubgroupSize, "SUBGROUP_SIZE");
    }
}

static void log_pair(const char *variable, unsigned long long first, unsigned long long second) {
    const char *path = getenv(variable);
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log) return;
    fprintf(log, "%llu %llu\n", first, second);
    fclose(log);
}

// The log has a line for each event: the allocation's handle, and its size or else 0 for its release.
static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *request, const VkAllocationCallbacks *callbacks,
                         VkDeviceMemory *memory) {
    uint32_t largest = UINT32_MAX;
    override(&largest, "LARGEST_ALLOCATION");
    if (request->allocationSize > largest) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = real_allocate(device, request, callbacks, memory);
    if (result == VK_SUCCESS) log_pair("MEMORY_LOG", (uintptr_t)*memory, request->allocationSize);
    return result;
}

static void release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *callbacks) {
    log_pair("MEMORY_LOG", (uintptr_t)memory, 0);
    real_free(device, memory, callbacks);
}

static VkResult compile(VkDevice device, const VkShaderModuleCreateInfo *request,
                        const VkAllocationCallbacks *callbacks, VkShaderModule *module) {
    // In SPIR-V this word starts a constant. Its type, its name and its value follow.
    const uint32_t constant = 4 << 16 | 43;
    uint32_t old, new, *words = (uint32_t *)request->pCode;
    const char *wrong = getenv("WRONG_CONSTANT");
    if (wrong && sscanf(wrong, "%u,%u", &old, &new) == 2)
        for (size_t at = 3; at < request->codeSize / 4; at++)
            if (words[at - 3] == constant && words[at] == old) words[at] = new;
    return real_compile(device, request, callbacks, module);
}

static int is_lasting(const char *accident) { return access(accident, F_OK) == 0; }
static int is_due(const char *accident) { return remove(accident) == 0; }

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    static uint32_t pairs;
    uint32_t shortened = 0;
    override(&shortened, "SHORTEN");
    real_dispatch(commands, x == 2 && ++pairs == shortened ? 1 : x, y, z);
}

// wgpu numbers its submissions. The log has 0 and the number for each, and 1 and the number for each wait.
static uint64_t submissions, awaited;

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *request, VkFence fence) {
    if (is_lasting("lose")) return VK_ERROR_DEVICE_LOST;
    VkSubmitInfo changed = *request;
    if (is_due("drop")) changed.commandBufferCount = 0;
    const VkTimelineSemaphoreSubmitInfo *signals = request->pNext;
    for (uint32_t at = 0; signals && at < signals->signalSemaphoreValueCount; at++)
        if (signals->pSignalSemaphoreValues[at] != UINT64_MAX) submissions = signals->pSignalSemaphoreValues[at];
    log_pair("WAIT_LOG", 0, submissions);
    return real_submit(queue, count, &changed, fence);
}

static VkResult wait_for(VkDevice device, const VkSemaphoreWaitInfo *request, uint64_t nanoseconds) {
    log_pair("WAIT_LOG", 1, request->pValues[0]);
    if (request->pValues[0] > awaited) awaited = request->pValues[0];
    VkResult result = real_wait(device, request, nanoseconds);
    if (is_lasting("hang")) {
        usleep(nanoseconds / 1000);
        return VK_TIMEOUT;
    }
    return is_lasting("lose") ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult progress(VkDevice device, VkSemaphore semaphore, uint64_t *finished) {
    VkResult result = real_progress(device, semaphore, finished);
    // Mesa's adapter makes the host wait within a submission. A card does not, so its work is there to be waited for.
    if (getenv("WAIT_LOG") && *finished > awaited) *finished = awaited;
    if (is_lasting("hang")) *finished = 0;
    return is_lasting("lose") ? VK_ERROR_DEVICE_LOST : result;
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
    INTERCEPT("vkCreateShaderModule", real_compile, compile)
    INTERCEPT("vkCmdDispatch", real_dispatch, dispatch)
    INTERCEPT("vkQueueSubmit", real_submit, submit)
    INTERCEPT("vkWaitSemaphores", real_wait, wait_for)
    INTERCEPT("vkGetSemaphoreCounterValue", real_progress, progress)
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
