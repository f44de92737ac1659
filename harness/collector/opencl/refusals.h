// After a call has failed, records what was asked and the limits that apply. analysis/failures reads these details.
// The driver is asked only after an error which shows that it has accepted the handles.
#pragma once

#include "opencl/dispatch.h"
#include "records.h"

namespace collector::opencl {

// Each is told by its parameters. Only clSetKernelExecInfo shares them, and its errors ask for nothing.
template <typename... Others>
void explain_refusal(const CallRecord&, Others...) {}
void explain_refusal(const CallRecord& launch, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint, const cl_event*, cl_event*);
void explain_refusal(const CallRecord& launch_task, cl_command_queue, cl_kernel kernel, cl_uint, const cl_event*, cl_event*);
void explain_refusal(const CallRecord& create_buffer, cl_context context, cl_mem_flags, size_t, void*, cl_int*);
void explain_refusal(const CallRecord& create_kernel, cl_program program, const char* name, cl_int*);
void explain_refusal(const CallRecord& set_argument, cl_kernel kernel, cl_uint, size_t, const void*);

}  // namespace collector::opencl
