//! What a chain that is known at compile time can leave out of flash.

use super::Chain;
use crate::candidates::BISECTION;
use crate::kernel::ROOMY;
use crate::stage::{Role, Stage, top};

impl Chain {
    /// Gives a settled chain the smaller code that is as quick while every cut finds the candidates
    /// in a buffer of this capacity. The tokens are the same whether that holds or not.
    pub(crate) const fn make_lean(&mut self, capacity: usize) {
        if ROOMY {
            return;
        }
        let (mut rest, mut is_gathered) = (self.slots_mut(), false);
        while let [slot, later @ ..] = rest {
            match slot.stage {
                _ if !slot.stage.acts() => {}
                Stage::TopK { k } if k as usize <= capacity => is_gathered = true,
                stage if !is_gathered && may_search(&stage) => return,
                _ => {}
            }
            if is_gathered && matches!(slot.stage, Stage::TopP { .. }) {
                slot.run = top::run_top_p_of_few;
            }
            rest = later;
        }
        self.search = BISECTION;
    }
}

const fn may_search(stage: &Stage) -> bool {
    match stage {
        Stage::Dist {} | Stage::Greedy {} | Stage::Gumbel {} => false,
        Stage::Custom { .. } => true,
        _ => matches!(stage.role(), Role::Cut | Role::Selector),
    }
}
