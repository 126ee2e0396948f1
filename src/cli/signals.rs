//! Signals. Those that ask a run to end only cancel it, so that it still saves.

use std::time::{Duration, Instant};

use crate::platform::cancel::Canceller;

/// `timeout`, and a terminal that closes, send a signal twice at once. A person takes longer.
const ECHO: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecondCtrlC {
    /// Files are replaced only when they are whole, so that loses nothing older.
    LeavesAtOnce,
    OnlyCancels,
}

/// From now on a signal to end cancels this, unless the process was started with that signal ignored.
pub(super) fn cancel_on_signals(canceller: Canceller, second: SecondCtrlC) {
    let mut first_ctrl_c: Option<Instant> = None;
    listen(move |is_ctrl_c| {
        let is_second = is_ctrl_c && first_ctrl_c.get_or_insert_with(Instant::now).elapsed() > ECHO;
        if is_second && second == SecondCtrlC::LeavesAtOnce {
            std::process::exit(130);
        }
        canceller.cancel();
    });
}

/// Tells `hear` of each signal to end, and whether it is Ctrl-C. If no handler can be set, a signal
/// ends the process as usual.
#[cfg(unix)]
fn listen(mut hear: impl FnMut(bool) + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

    // Batch systems send the last three ahead of a kill.
    let endings = [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2];
    let heeded = endings.into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) else { return };
    let listener = move || signals.forever().for_each(|signal| hear(signal == SIGINT));
    let _ = std::thread::Builder::new().name("ctrl-c".into()).spawn(listener);
}

#[cfg(windows)]
fn listen(hear: impl FnMut(bool) + Send + 'static) {
    use std::sync::Mutex;

    use windows_sys::Win32::System::Console::{
        CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler,
    };

    type Listener = Box<dyn FnMut(bool) + Send>;
    static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

    /// Windows calls this on a new thread for each event.
    extern "system" fn handle(event: u32) -> i32 {
        let is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
        if let Ok(Some(hear)) = LISTENER.lock().as_deref_mut() {
            hear(is_key);
        }
        if !is_key {
            // A console that closes ends the process when this returns, or else after five seconds.
            std::thread::sleep(Duration::MAX);
        }
        1
    }

    if let Ok(mut listener) = LISTENER.lock() {
        *listener = Some(Box::new(hear));
        // SAFETY: `handle` has the type that is asked for, and lives as long as the process.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    }
}

/// As `nohup` leaves SIGHUP.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Under `ulimit -f`, a file that grows too large then fails as on a full disk.
pub(super) fn survive_the_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}
