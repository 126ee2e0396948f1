//! Logs: files that grow by rows while a job runs, and that a later run can resume. A run's
//! statistics, a sweep's table and a search's line for each soup are all logs.
//!
//! [`LogFile`] writes one, and only ever leaves whole rows in it. A checkpoint can store a
//! [`LogMark`] to recognise those rows later.
//!
//! Resuming is harder, because the file may belong to another job, may end in half a row after a
//! kill, and may have been through a spreadsheet. Every log resumes in the same steps:
//!
//! 1. A [`LogReader`] splits the old file into [`Row`]s, whatever its delimiter, quotes, encoding and
//!    line ends. [`number`] interprets fields that were rounded or written with a decimal comma.
//! 2. The log's owner, which knows what the rows mean, checks each against its job. If one does not
//!    fit, it returns [`LogReader::refusal`], and the file is left as it is.
//! 3. The owner passes each row that it keeps to [`LogResume::keep`], in the form that it writes.
//!    Columns that a user has added to a table are kept too, after the owner's.
//! 4. [`LogResume::finish`] returns a `LogFile` that holds exactly those rows. If the old file began
//!    with the same bytes, it is only truncated. Otherwise it is replaced atomically.

mod mark;
pub(crate) mod number;
mod reader;
mod resume;
mod writer;

pub(crate) use mark::LogMark;
pub(crate) use reader::{Dialect, LogReader, Row};
pub(crate) use resume::LogResume;
pub(crate) use writer::LogFile;
