//! Process-wide setup: the environment, the allocator, signals and the panic hook. And the exit.

use std::io::Write;

/// Must be called before any thread is started.
pub(super) fn prepare() {
    if cfg!(unix) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Mesa would look for a Wayland desktop here, and print errors about not finding one.
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if crate::platform::memory::address_space_left().is_some() {
        // Address space is limited (`ulimit -v`), and glibc would reserve 64 MB for each thread.
        // SAFETY: this only sets one of the allocator's options.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    // Make a write past `ulimit -f` return an error. By default SIGXFSZ would kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    // A panic that the library catches and turns into an error should print nothing.
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::platform::panics::is_catching_panic() {
            default_hook(panic);
        }
    }));
}

/// Ends the process now if another thread is inside a GPU's driver. A normal exit would have to wait
/// for that thread, perhaps through a second of compiling that nobody needs any more.
pub(super) fn exit_if_a_driver_is_busy(status: u8) {
    if crate::gpu::is_busy_in_background() {
        exit_at_once(status);
    }
}

/// Ends the process without running the exit handlers of the libraries that it has loaded.
pub(super) fn exit_at_once(status: u8) {
    let _ = std::io::stdout().flush();
    // SAFETY: the call takes no pointer, and does not return.
    #[cfg(unix)]
    unsafe {
        libc::_exit(status.into());
    }
    // SAFETY: the handle is this process's own.
    #[cfg(windows)]
    unsafe {
        use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
        TerminateProcess(GetCurrentProcess(), status.into());
    }
}
