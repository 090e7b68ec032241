//! Calls that several threads make together.

use cfgscope_analysis::gpu::Scope;
use cfgscope_ir::{Access, Inst};

use super::{Lane, Lockstep, Parcel};
use crate::calls::Call;
use crate::code::Code;
use crate::record::{Contact, Deed, End, Event};
use crate::wave::record::{Attendance, Site};
use crate::wave::watch::Taint;
use crate::wave::{Member, Role, Seat, Threads};

/// A thread that is about to call.
struct Caller<'l, 'c, 'i> {
    lane: &'l mut Lane<'c>,
    call: Call<'i>,
    taint: Option<Taint>,
}

impl Lockstep<'_, '_> {
    /// Threads that call different functions through a pointer take turns.
    pub(super) fn call(
        &mut self,
        lanes: &mut [Lane<'_>],
        inst: &Inst,
        site: Site,
    ) -> Result<(), End> {
        let mut callers = Vec::new();
        for lane in lanes {
            self.steer(lane.taint(inst.callee()));
            match self.act(lane, inst, |it, frame| it.prepare_call(frame, inst)) {
                (Ok(call), taint) => callers.push(Caller { lane, call, taint }),
                (Err(end), taint) => self.end_thread(end, taint)?,
            }
        }
        while let Some(Caller { lane, call, .. }) = callers.first() {
            let role = lane.frame.code.facts(inst, self.machine.program).role;
            let (callee, body) = (call.callee, call.body.clone());
            let together: Vec<_> = callers.extract_if(.., |it| it.call.callee == callee).collect();
            match body {
                Some(code) => self.call_body(&code, together, site)?,
                None => self.call_outside(role, together, site)?,
            }
        }
        Ok(())
    }

    fn call_body(
        &mut self,
        code: &Code,
        mut callers: Vec<Caller<'_, '_, '_>>,
        site: Site,
    ) -> Result<(), End> {
        let (mut entrants, mut within) = (Vec::new(), None);
        for Caller { lane, call, .. } in &mut callers {
            let (contents, taint) = self.act(lane, call.inst, |it, _| it.arguments_for(code, call));
            entrants.push(Parcel { thread: lane.thread, contents: contents?, taint });
            within = self.machine.now.within.replace(code.function.global().id);
        }
        self.machine.depth += 1;
        let results = self.enter(code, entrants, site);
        self.machine.depth -= 1;
        for Parcel { thread, contents, taint } in results? {
            let Some(caller) = callers.iter_mut().find(|it| it.lane.thread == thread) else {
                continue;
            };
            self.switch_to(thread);
            self.machine.now.within = within;
            self.define(caller.lane, caller.call.inst, caller.call.checked(contents), taint)?;
        }
        Ok(())
    }

    fn call_outside(
        &mut self,
        role: Role,
        callers: Vec<Caller<'_, '_, '_>>,
        site: Site,
    ) -> Result<(), End> {
        let (group, threads) =
            (self.wave.group, Threads::from_iter(callers.iter().map(|it| it.lane.thread)));
        let is_whole = threads == self.wave.threads;
        let (mut members, mut shared_taint) = (Vec::new(), None);
        if role.is_meeting() || matches!(role, Role::Steering(_)) {
            self.machine.scan(callers.len() * callers.len())?;
            members.extend(callers.iter().map(|it| Member {
                id: Seat { group, thread: it.lane.thread }.id(),
                arguments: it.call.arguments.clone(),
            }));
        }
        if role.is_meeting() {
            let is_open = site.is_in_irreducible_cycle && !is_whole;
            shared_taint = callers.iter().find_map(|it| it.taint.clone());
            shared_taint = shared_taint.or(is_open.then_some(Taint::IrreducibleCycle));
        }
        let mut orders_memory = role == Role::Barrier(Scope::Group);
        for (index, Caller { lane, call, .. }) in callers.into_iter().enumerate() {
            let (result, taint) = self.act(lane, call.inst, |machine, frame| {
                if let Some(watch) = machine.watch.as_mut().filter(|_| shared_taint.is_some()) {
                    watch.taint.clone_from(&shared_taint);
                }
                let result = machine.finish_call(frame, &call, &members);
                if role.is_meeting() {
                    machine.record_call(&call, &result, Contact::default(), false);
                    if let Some(Event { deed: Deed::Call(made), .. }) = machine.events.last_mut() {
                        made.company = Some(group.company_of(threads));
                    }
                }
                result
            });
            if role.is_meeting() && matches!(result, Ok(_) | Err(End::Exited)) {
                let attendance = Attendance {
                    number: self.meetings,
                    thread: lane.thread,
                    event: self.machine.events.len() - 1,
                    callee: call.callee,
                    role,
                    threads,
                    site,
                    is_optional: call.is_optional(role),
                };
                self.wave.meetings[lane.thread].push(attendance);
                if let Some(turn) = self.wave.turns.last_mut().filter(|_| index == 0) {
                    turn.meetings.push(attendance);
                }
                let may_hold_barrier =
                    role == Role::Convergent && call.effects.elsewhere.contains(Access::WRITE);
                orders_memory |= is_whole && (may_hold_barrier || matches!(role, Role::Barrier(_)));
            }
            self.define(lane, call.inst, result, taint)?;
        }
        self.meetings += usize::from(role.is_meeting());
        self.watch().phase += usize::from(orders_memory);
        Ok(())
    }
}
