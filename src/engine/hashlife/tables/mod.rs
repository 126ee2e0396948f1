//! HashLife under a rule table, such as those of Golly's `.rule` files.
//!
//! The main tree has leaves of 32×32 cells, and advances them with a circuit of logic gates. That
//! suits a table badly. Its circuit may have thousands of gates, and the loops and machines that
//! such rules are made for repeat themselves in pieces far smaller than a leaf. So under a table the
//! main tree only *holds* the cells, for reading, editing and saving, and steps are computed in one
//! of three ways:
//!
//! | Way | Its time goes by | It suits |
//! |---|---|---|
//! | The *byte tree* | The distinct squares of every size | Loops, circuits and constructors |
//! | Following the *changes* | The cells that change | Ants and worms that wander |
//! | The main tree's circuit | The distinct squares of 64×64 cells | Chaos under a small table |
//!
//! A run starts on the byte tree, and `policy` decides from the work that it counts there whether
//! one of the others would be quicker. `stepping` carries the decision out, with `stepper` for the
//! byte tree, and `following` and `changes` for the changes.
//!
//! # The byte tree
//!
//! It is a quadtree whose leaves are 4×4 cells of one byte each. A leaf is then 16 bytes, like the
//! four 32-bit ids of an inner node, so one kind of hash table (`node_table`) holds both. Each level
//! has its own (`tree`), which keeps the small nodes, which are read most, close together.
//!
//! A step has three parts:
//!
//! 1. `copying` copies the step's node from the main tree, except what has been copied before.
//! 2. `evaluator` runs Gosper's recursion in batches, down to 8×8 cells, whose next two generations
//!    `kernel` looks up in the table. `walls` does the nodes that a bounded grid's edge crosses.
//! 3. `copying` copies the result back.

mod changes;
mod copying;
mod evaluator;
mod following;
mod kernel;
mod node_table;
mod policy;
mod stepper;
mod stepping;
mod tree;
mod walls;

pub(super) use stepper::TableStepper;
