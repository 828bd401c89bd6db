// Branches, barriers, and the instructions that only concern timing and caches.
#include "emulator/isa/operands.hpp"
#include "emulator/isa/table.hpp"

namespace clients::emulator {
namespace {

step no_effect(instruction& /*in*/)
{
    return {};
}

builder enter(wave::state state)
{
    return [state](instruction& in) -> step {
        in.modifiers.clear();
        return [state](wave& w) { w.now = state; };
    };
}

template <class Condition>
builder branch_if(Condition holds)
{
    return [holds](instruction& in) -> step {
        return
            [holds, bytes = i64{4} * from_bits<i16>(in.operands.at(0).bits)](wave& w) { w.pc += holds(w) ? bytes : 0; };
    };
}

step get_pc(instruction& in)
{
    return [to = in.operands.at(0).first](wave& w) { w.set(to, 2, w.pc); };
}

step set_pc(instruction& in)
{
    return [from = in.operands.at(0).first](wave& w) { w.pc = w.pair(from); };
}

step swap_pc(instruction& in)
{
    return [to = in.operands.at(0).first, from = in.operands.at(1).first](wave& w) {
        w.set(to, 2, std::exchange(w.pc, w.pair(from)));
    };
}

step trap(instruction& /*in*/)
{
    return [](wave& /*w*/) { throw fault("the kernel trapped"); };
}

} // namespace

void add_control(table& to)
{
    to.add({
        {"s_branch", branch_if([](const wave& /*w*/) { return true; })},
        {"s_cbranch_scc0", branch_if([](const wave& w) { return w.s[scc] == 0; })},
        {"s_cbranch_scc1", branch_if([](const wave& w) { return w.s[scc] != 0; })},
        {"s_cbranch_vccz", branch_if([](const wave& w) { return w.mask(vcc) == 0; })},
        {"s_cbranch_vccnz", branch_if([](const wave& w) { return w.mask(vcc) != 0; })},
        {"s_cbranch_execz", branch_if([](const wave& w) { return w.mask(exec) == 0; })},
        {"s_cbranch_execnz", branch_if([](const wave& w) { return w.mask(exec) != 0; })},
        {"s_getpc_b64", get_pc},
        {"s_setpc_b64", set_pc},
        {"s_swappc_b64", swap_pc},
        {"s_trap", trap},

        {"s_endpgm", enter(wave::state::ended)},
        {"s_sleep", enter(wave::state::sleeping)},
        // RDNA's barrier has two halves. Here a wave arrives only when it waits.
        {"s_barrier s_barrier_wait", enter(wave::state::at_barrier)},
        {"s_barrier_signal", no_effect},

        // Every instruction has finished, and all waves see its effect, before the next one starts.
        {"s_nop v_nop s_clause s_delay_alu s_setprio s_sendmsg s_set_inst_prefetch_distance", no_effect},
        {"s_waitcnt s_wait_alu s_wait_idle s_wait_kmcnt s_wait_dscnt s_wait_loadcnt s_wait_storecnt", no_effect},
        {"s_wait_loadcnt_dscnt s_wait_storecnt_dscnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt", no_effect},
        {"buffer_inv buffer_wbl2 global_inv global_wb global_wbinv s_dcache_inv s_dcache_wb s_icache_inv", no_effect},
        {"s_prefetch_data s_prefetch_inst s_prefetch_data_pc_rel s_prefetch_inst_pc_rel", no_effect},
    });
}

} // namespace clients::emulator
