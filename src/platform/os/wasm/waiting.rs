//! Waiting for a GPU, in a browser.
//!
//! A browser reports that GPU work is done only through its event loop, which cannot turn while
//! WebAssembly runs. Where it has JavaScript Promise Integration (JSPI), the host can suspend the
//! whole call stack until then. The host says how with [`set_event_loop`]. Without that, no GPU is
//! ever offered, so nothing waits.

use std::pin::pin;
use std::sync::mpsc::{Receiver, RecvError, TryRecvError};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};

/// The host's event loop.
pub struct EventLoop {
    /// Suspends the caller and lets the loop turn, until `resume` is called. It may return sooner.
    pub suspend: fn(),
    /// Ends the current suspension, if there is one.
    pub resume: fn(),
}

static EVENT_LOOP: OnceLock<EventLoop> = OnceLock::new();

pub(crate) fn set_event_loop(event_loop: EventLoop) {
    EVENT_LOOP.get_or_init(|| event_loop);
}

/// Lets the browser's callbacks run, until one calls [`wake`]. It may return sooner.
pub(crate) fn suspend() {
    (EVENT_LOOP.get().expect("a GPU is offered only with an event loop").suspend)();
}

/// Ends a [`suspend`]. A callback calls this once it has recorded its news.
pub(crate) fn wake() {
    if let Some(event_loop) = EVENT_LOOP.get() {
        (event_loop.resume)();
    }
}

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Resume;
    impl Wake for Resume {
        fn wake(self: Arc<Self>) {
            wake();
        }
    }
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Resume)));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => suspend(),
        }
    }
}

/// Waits for a message from a callback, which must call [`wake`] after sending it.
pub(crate) fn receive<T>(receiver: &Receiver<T>) -> Result<T, RecvError> {
    loop {
        match receiver.try_recv() {
            Ok(message) => return Ok(message),
            Err(TryRecvError::Disconnected) => return Err(RecvError),
            Err(TryRecvError::Empty) => suspend(),
        }
    }
}
