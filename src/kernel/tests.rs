//! The vector loops against their scalar twins.
