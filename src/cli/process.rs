//! What belongs to the whole process: its environment, its limits and its panics.

/// Must be called before any thread is started.
pub(super) fn prepare() {
    if cfg!(unix) && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // Mesa would look for a Wayland desktop here, and print errors about not finding one.
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if crate::platform::memory::address_space_left().is_some() {
        // Each thread's own heap would take 64 MB of it, however little that held.
        // SAFETY: this only sets one of the allocator's options.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
    super::signals::survive_the_file_size_limit();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::platform::panics::is_catching_panic() {
            usual(panic);
        }
    }));
}
