// The procedure recensor. It assigns each text to itself in the rows that a rule would change, and the
// trigger then censors the texts although they are unchanged. So stored rows get exactly what new rows do.
#pragma once

#include "pg/server/boundary.h"

namespace wordfilter::pg {

// The batch that recensor is updating.
struct RecensorBatch {
  bool keeps_flags;  // see PassOptions
};

// Null unless recensor is applying the rule of `root_trigger`.
const RecensorBatch* find_recensor_batch(Oid root_trigger);

}  // namespace wordfilter::pg
