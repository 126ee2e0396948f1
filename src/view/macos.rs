//! Routes Cmd-Q and the Dock's Quit through the editor. Otherwise they would end the process inside
//! winit, without asking about unsaved edits or saving the `-o` files.
//!
//! AppKit asks the application's delegate before it terminates. winit's delegate must not be
//! replaced, so we add the method to it. The method refuses, and sends the window a Quit command.

use std::sync::OnceLock;

use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{class, msg_send, sel};

use super::remote::Remote;
use crate::editor::{Command, Input};

/// AppKit's `NSTerminateCancel`.
const DO_NOT_TERMINATE: usize = 0;

static WINDOW: OnceLock<Remote> = OnceLock::new();

type ShouldTerminate = extern "C-unwind" fn(&AnyObject, Sel, *mut AnyObject) -> usize;

extern "C-unwind" fn should_terminate(_: &AnyObject, _: Sel, _: *mut AnyObject) -> usize {
    if let Some(window) = WINDOW.get() {
        window.tell(Input::Command(Command::Quit));
    }
    DO_NOT_TERMINATE
}

/// Must be called on the main thread, once the event loop has been made.
pub(super) fn route_quitting_to(window: Remote) {
    WINDOW.get_or_init(|| window);
    // SAFETY: both messages return an object or nil. The method has the signature that its name and
    // its encoding promise: an unsigned long, from the receiver, the selector and one object.
    unsafe {
        let application: *mut AnyObject = msg_send![class!(NSApplication), sharedApplication];
        let delegate: *mut AnyObject = msg_send![application, delegate];
        if let Some(delegate) = delegate.as_ref() {
            objc2::ffi::class_addMethod(
                std::ptr::from_ref(delegate.class()).cast_mut(),
                sel!(applicationShouldTerminate:),
                std::mem::transmute::<ShouldTerminate, Imp>(should_terminate),
                c"Q@:@".as_ptr(),
            );
        }
    }
}
