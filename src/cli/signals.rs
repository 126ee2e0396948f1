//! Turns Ctrl-C and other termination signals into cancellation, so that a run still saves its
//! files.

use std::time::{Duration, Instant};

use crate::platform::cancel::Canceller;

/// A Ctrl-C this soon after the first is a duplicate: `timeout` and a closing terminal both send
/// their signal twice.
const DUPLICATE_INTERVAL: Duration = Duration::from_millis(400);

/// What Ctrl-C does when the work has already been cancelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecondCtrlC {
    /// Exits without saving. Old files survive, because a file is replaced only once it is
    /// complete.
    Exits,
    /// Nothing more, for a process that must restore the terminal or answer other ranks.
    OnlyCancels,
}

/// Makes termination signals trigger `canceller`. A signal that was ignored at startup stays
/// ignored.
pub(super) fn cancel_on_signals(canceller: Canceller, second: SecondCtrlC) {
    let mut first_ctrl_c: Option<Instant> = None;
    listen(move |is_ctrl_c| {
        let is_second = is_ctrl_c
            && first_ctrl_c.get_or_insert_with(Instant::now).elapsed() > DUPLICATE_INTERVAL;
        if is_second && second == SecondCtrlC::Exits {
            super::process::exit_if_a_driver_is_busy(130);
            std::process::exit(130);
        }
        canceller.cancel();
    });
}

/// Calls `on_signal` for each termination signal, with whether it is Ctrl-C. If no handler can be
/// installed, signals keep their default action.
#[cfg(unix)]
fn listen(mut on_signal: impl FnMut(bool) + Send + 'static) {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

    // Batch schedulers send the last three shortly before they kill a job.
    let endings = [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2];
    let handled = endings.into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(handled) else { return };
    let listener = move || signals.forever().for_each(|signal| on_signal(signal == SIGINT));
    let _ = std::thread::Builder::new().name("ctrl-c".into()).spawn(listener);
}

#[cfg(windows)]
fn listen(on_signal: impl FnMut(bool) + Send + 'static) {
    use std::sync::Mutex;

    use windows_sys::Win32::System::Console::{
        CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler,
    };

    type Listener = Box<dyn FnMut(bool) + Send>;
    static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

    /// Windows calls this on a new thread for each event.
    extern "system" fn handle(event: u32) -> i32 {
        let is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
        if let Ok(Some(on_signal)) = LISTENER.lock().as_deref_mut() {
            on_signal(is_key);
        }
        if !is_key {
            // The console is closing. Windows kills the process when this handler returns, or after
            // five seconds, so block to give the run time to save.
            std::thread::sleep(Duration::MAX);
        }
        1
    }

    if let Ok(mut listener) = LISTENER.lock() {
        *listener = Some(Box::new(on_signal));
        // SAFETY: `handle` has the type that is asked for, and lives as long as the process.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    }
}

/// Whether the parent process set `signal` to be ignored, as `nohup` does with SIGHUP.
#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
