#include "convert/pipeline/stage.hpp"

namespace sprocket::detail {

stage_pointer to_bsr_stage(workspace& /*memory*/, const any_view& /*a*/, const any_view& /*target*/)
{
    throw error(SPROCKET_NOT_SUPPORTED, "this build has no BSR kernels");
}

stage_pointer from_bsr_stage(const any_view& /*a*/)
{
    throw error(SPROCKET_NOT_SUPPORTED, "this build has no BSR kernels");
}

} // namespace sprocket::detail
