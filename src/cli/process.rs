//! Process-wide setup: the environment, the allocator, signals and the panic hook.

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
    super::signals::survive_the_file_size_limit();
    // A panic that the library catches and turns into an error should print nothing.
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::platform::panics::is_catching_panic() {
            default_hook(panic);
        }
    }));
}
