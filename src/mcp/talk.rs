//! The conversation with one server: a handshake, then the pages of its tools.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use rmcp::model::{ClientConfig, ListToolsRequest, PaginatedRequestParams, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;

use super::process::Pipes;
use crate::load::server::{Offer, Tool};

const MOST_MEBIBYTES: u64 = 8;
const MOST_PAGES: usize = 1000;
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum Handshake {
    Initialize,
    /// That of the protocol since July 2026.
    Discover,
}

pub(super) enum Failure {
    NotStarted(String),
    /// With the code of its error.
    NoHandshake(i32),
    NoTools(i32),
    Malformed,
    Closed,
    Ended(ExitStatus),
    Silent(Duration),
    Flood,
    EndlessList,
    Interrupted,
}

pub(super) async fn list((output, input): Pipes, handshake: Handshake) -> Result<Offer, Failure> {
    // The output passes through here so that its size is known.
    let (reader, mut writer) = tokio::io::duplex(1 << 16);
    let mut output = output.take(MOST_MEBIBYTES << 20);
    let relay = async {
        _ = tokio::io::copy(&mut output, &mut writer).await;
        if output.limit() > 0 {
            _ = writer.shutdown().await;
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        outcome = converse(reader, input, handshake) => outcome,
        () = relay => Err(Failure::Flood),
    }
}

async fn converse(
    output: impl AsyncRead + Send + Unpin + 'static,
    input: ChildStdin,
    handshake: Handshake,
) -> Result<Offer, Failure> {
    let lifecycle = match handshake {
        Handshake::Initialize => ClientLifecycleMode::Initialize,
        Handshake::Discover => ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] },
    };
    let service =
        introduction().serve_with_lifecycle((output, input), lifecycle).await.map_err(|error| match error {
            ClientInitializeError::JsonRpcError(error) => Failure::NoHandshake(error.code.0),
            ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => {
                Failure::Closed
            }
            _ => Failure::Malformed,
        })?;
    let server = service.peer_info().ok_or(Failure::Malformed)?;
    let tools = if server.capabilities.tools.is_some() {
        tools(service.peer()).await?
    } else {
        // It never said that it has any, so it need not answer.
        tokio::time::timeout(GRACE, tools(service.peer())).await.ok().and_then(Result::ok).unwrap_or_default()
    };
    Ok(Offer { instructions: server.instructions.clone().unwrap_or_default(), tools })
}

/// As the clients do, it ends at an empty cursor and leaves out a malformed tool. The SDK's own listing fails on both.
async fn tools(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, Failure> {
    let (mut tools, mut cursor) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        let page = match peer.send_request(request.into()).await {
            Ok(page) => json!(page),
            Err(ServiceError::McpError(error)) => return Err(Failure::NoTools(error.code.0)),
            Err(ServiceError::TransportClosed | ServiceError::TransportSend(_)) => return Err(Failure::Closed),
            Err(_) => return Err(Failure::Malformed),
        };
        tools.extend(page["tools"].as_array().ok_or(Failure::Malformed)?.iter().filter_map(tool));
        cursor = page["nextCursor"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(Failure::EndlessList)
}

fn tool(listed: &Value) -> Option<Tool> {
    Some(Tool {
        name: listed["name"].as_str()?.to_owned(),
        description: listed["description"].as_str().unwrap_or_default().to_owned(),
        schema: listed["inputSchema"].as_object()?.clone(),
        hints: listed["_meta"].as_object().cloned().unwrap_or_default(),
    })
}

/// Some servers offer a tool only to a client with the ability for it, so we claim those that most clients have.
fn introduction() -> ClientConfig {
    let introduction = json!({
        "protocolVersion": ProtocolVersion::LATEST_WITH_INITIALIZE,
        "capabilities": { "roots": {}, "elicitation": { "form": {}, "url": {} } },
        "clientInfo": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
    });
    serde_json::from_value(introduction).unwrap_or_default()
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::NotStarted(why) => write!(out, "it could not be started: {why}"),
            Failure::NoHandshake(code) => write!(out, "it refused the handshake, with error {code}"),
            Failure::NoTools(code) => write!(out, "it refused to list its tools, with error {code}"),
            Failure::Malformed => write!(out, "its answer does not follow the protocol"),
            Failure::Closed => write!(out, "it closed its output before it had answered"),
            Failure::Ended(status) => write!(out, "it ended before it had answered ({status}); run it to see why"),
            Failure::Silent(time) => write!(out, "it did not answer in {} s; --timeout allows more", time.as_secs()),
            Failure::Flood => write!(out, "it wrote more than {MOST_MEBIBYTES} MiB"),
            Failure::EndlessList => write!(out, "its list of tools has more than {MOST_PAGES} pages"),
            Failure::Interrupted => write!(out, "it was interrupted"),
        }
    }
}
