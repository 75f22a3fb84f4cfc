"""Array types that name their axes, in jaxtyping's notation: `Float[Array, "chain draw"]`.

The names are for the reader. Nothing checks them, so they need no library.
"""

from typing import Annotated as Bool
from typing import Annotated as Float
from typing import Annotated as Int
from typing import Annotated as Real
from typing import Annotated as Shaped
from typing import Annotated as UInt32
from typing import Annotated as UInt64

from jax import Array as PRNGKeyArray

__all__ = ["Bool", "Float", "Int", "PRNGKeyArray", "Real", "Shaped", "UInt32", "UInt64"]
