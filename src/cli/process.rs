//! What belongs to the whole process: its environment, its panics and its signals.

use crate::platform::cancel::Canceller;

/// Must be called before any thread is started.
pub(super) fn prepare() {
    if cfg!(unix) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Mesa would look for a Wayland desktop here, and print errors about not finding one.
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::platform::panics::is_catching_panic() {
            usual(panic);
        }
    }));
}

/// From now on Ctrl-C, SIGTERM and SIGHUP only cancel.
///
/// With `second_ends`, a second one ends the process at once. Files are replaced only when they
/// are whole, so that loses nothing older.
pub(super) fn catch_interrupts(canceller: Canceller, second_ends: bool) {
    let mut has_had_one = false;
    // If no handler can be set, a signal ends the process as usual.
    let _ = ctrlc::set_handler(move || {
        if std::mem::replace(&mut has_had_one, true) && second_ends {
            std::process::exit(130);
        }
        canceller.cancel();
    });
}
